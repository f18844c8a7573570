def judge(reference, features):
    return None
fit_reference=None
