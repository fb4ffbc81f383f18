"""Reading sheets of imagery as one surface on the ground."""

from .wheel_data import use_own_data

use_own_data()
