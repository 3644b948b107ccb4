"""What every part of the window is built from: commands, dialogs, widgets, the theme and worker threads."""
