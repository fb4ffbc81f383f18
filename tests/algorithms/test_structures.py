from pathlib import Path

from qgis.core import QgsProject


def test_train_detect_and_evaluate_chain(run, village):
    trained = run("trainstructuremodel", INPUT=[village.image], STRUCTURES=village.outlines, REPORT="TEMPORARY_OUTPUT")
    assert trained["F1"] > 0.7
    assert "Shipped model" in Path(trained["REPORT"]).read_text()
    detected = run("detectstructures", INPUT=[village.image], MODEL=trained["OUTPUT"])["OUTPUT"]
    assert detected.fields().names() == ["confidence", "area_m2"]
    results = run("evaluatestructures", INPUT=detected, REFERENCE=village.outlines, REPORT="TEMPORARY_OUTPUT")
    assert min(results["DETECTION_RATE"], results["PRECISION"], results["F1"]) > 0.9
    assert results["FALSE_POSITIVES"] < 3
    assert f"{results['F1']:.3f}" in Path(results["REPORT"]).read_text()


def test_outputs_load_styled(run, village):
    import processing

    outputs = dict.fromkeys(("OUTPUT", "PROBABILITY"), "TEMPORARY_OUTPUT")
    processing.runAndLoadResults(
        "trailfinder:detectstructures", {"INPUT": [village.image], "THRESHOLD": 0.9, **outputs}
    )
    layers = {layer.renderer().type(): layer for layer in QgsProject.instance().mapLayers().values()}
    assert set(layers) == {"singlebandpseudocolor", "singleSymbol"}
    assert layers["singleSymbol"].renderer().symbol().color().name() == "#ff7800"
    assert min(feature["confidence"] for feature in layers["singleSymbol"].getFeatures()) >= 0.9
