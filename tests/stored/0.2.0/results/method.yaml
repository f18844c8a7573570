format_version: 1
model: /tmp/lab/run
model_sha256: e50a40e24ae18125ebaa09f1d999496a262989e50960f628381de7ed372d81e6
particles: auto
whole_image: false
decision_rule: interval
