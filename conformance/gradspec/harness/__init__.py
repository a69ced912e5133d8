"""Runs cases on a backend and judges what comes back, with or without pytest.

    with Runner(BackendSpec("reference")) as runner:          # runner.py
        observation = runner.run(job_for(case, variant))      # judge.py, job.py
        result = judge(case, variant, observation)            # judge.py, results.py

A worker imports `bootstrap`, `worker`, `channel`, `job` and `observe`, which therefore need only
the standard library and NumPy. For the same reason this module imports nothing.
"""
