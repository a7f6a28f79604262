"""Tables and figures, with the published numbers beside ours."""
