"""What a student reads. It needs numpy alone, so it can travel into a page or a notebook.

Start with loop.py, the paper's own loop. Then read bowl.py, descent.py and scaling.py.
"""
