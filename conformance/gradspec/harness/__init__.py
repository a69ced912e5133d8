"""Runs cases on a backend and judges what comes back, with or without pytest.

with Runner(BackendSpec("reference")) as runner:
    observation = runner.run(job_for(case, variant))
    result = judge(case, variant, observation)
"""
