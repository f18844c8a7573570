format_version: 1
model: /tmp/lab/run
model_sha256: f433dff1d1f48ad32f3df5f794123d52306dd25bc59c7fc0d404b84ec16ee86b
particles: auto
whole_image: false
decision_rule: interval
