// One import for each script that calls addPanel, in the order of the page.
