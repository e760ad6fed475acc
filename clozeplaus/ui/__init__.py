"""The Streamlit side: everything that pages draw."""
