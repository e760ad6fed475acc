"""`streamlit run app.py`. Streamlit looks for this very assignment, so it cannot be imported."""

import streamlit as st
from starlette.middleware import Middleware

from clozeplaus.ui import access
from clozeplaus.ui.compression import CompressStaticFiles
from clozeplaus.ui.main import lifespan, main, routes, show_error

app = st.App(
    main,
    lifespan=lifespan,
    routes=routes(),
    middleware=[Middleware(access.LeadOnlyMedia), Middleware(CompressStaticFiles)],
    on_script_error=show_error,
)
