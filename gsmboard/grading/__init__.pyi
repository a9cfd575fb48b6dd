from .compare.number import canonical_gold as canonical_gold
from .grader import Grader as Grader
from .grader import grade as grade
from .paper import grade_paper as grade_paper
from .verdict import GRADER_VERSION as GRADER_VERSION
from .verdict import Verdict as Verdict
