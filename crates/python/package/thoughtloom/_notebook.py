"""Showing a page in a notebook."""

import html


def framed(page: str, height: int) -> str:
    """The frame keeps the page's styles and scripts apart from the notebook's."""
    style = f"width: 100%; height: {height}px; border: 0"
    return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
