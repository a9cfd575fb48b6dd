"""All that leaves the machine: the site, both deploys, submissions, and what a public server shows.

A deploy sends only the files that differ, 99 a commit: new files first, `index.html` or the `Dockerfile` last, and then
deletions. So the old board keeps working if a deploy fails, unless over 99 files changed.
"""
