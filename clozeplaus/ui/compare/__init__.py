"""The Compare page: `choices` asks what to compare, and `findings` shows the report."""
