"""What a study's ratings say about the models: the Compare page and `clozeplaus study report`.

`figures` computes a Report. `wording`, `tables` and `charts` present it, and `document` puts those
into one HTML file.
"""
