"""`streamlit run app.py`. Streamlit looks for this very assignment, so it cannot be imported."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware

from clozeplaus.ui import access
from clozeplaus.ui.main import lifespan, main, routes, show_error

app = st.App(
    main,
    lifespan=lifespan,
    routes=routes(),
    middleware=[
        Middleware(access.LeadOnlyMedia),
        # Streamlit sends its scripts uncompressed, and they are most of a rater's first load.
        Middleware(GZipMiddleware, minimum_size=1000, compresslevel=1),
    ],
    on_script_error=show_error,
)
