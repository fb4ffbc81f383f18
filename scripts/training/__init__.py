"""How the shipped trail model is made."""
