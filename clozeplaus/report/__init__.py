"""What a study's ratings say about the models: the Compare page and `clozeplaus study report`.

`figures` computes a Report from the ratings that `selection` keeps. `statistics` declares what each
model is judged by. `headline`, `sections`, `conditions`, `fillers` and `charts` present it, and
`files` writes it, through `markup`, `latex` and `drawing`.
"""
