format_version: 1
classes: [particle]
marks: objects
