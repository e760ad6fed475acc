"""`streamlit run app.py`. Streamlit looks for this very assignment, so it cannot be imported."""

import streamlit as st
from starlette.middleware import Middleware

from clozeplaus.ui import access, routes
from clozeplaus.ui.compression import CompressStaticFiles
from clozeplaus.ui.main import main, show_error

app = st.App(
    main,
    lifespan=routes.lifespan,
    routes=routes.every(),
    middleware=[Middleware(access.LeadOnlyMedia), Middleware(CompressStaticFiles)],
    on_script_error=show_error,
)
