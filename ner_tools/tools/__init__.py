"""One short module for each tool, which only joins the other packages."""
