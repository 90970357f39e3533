from .points import point_of_law as point_of_law
from .points import vector_of as vector_of
from .printing import latex as latex
from .printing import text as text
from .reading import Reading as Reading
from .reading import read_statement as read_statement
