"""Kernel proofs as a Coq project, which confirms them with no Python and none of the kernel's code."""

from verify.notation.coq.folder import check_folder, write_project
from verify.notation.coq.project import Project, project

__all__ = ["Project", "check_folder", "project", "write_project"]
