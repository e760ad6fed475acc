"""The Compare page: `choices` asks what to compare, and `tabs` has what is below the answer."""
