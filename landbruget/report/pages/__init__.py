"""Each package here is a page. It exports `PAGE`, and has a `page.html` and any scripts and styles beside it."""
