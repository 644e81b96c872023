"""From an LMS's download to the files that are uploaded in return.

Each system has one file, which fills in `system.System`. `systems` lists them.
"""
