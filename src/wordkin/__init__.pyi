# The public names. `__init__.py` reads this file to import each on first use.

from .analysis.clusters import clusters as clusters
from .analysis.compare import compare as compare
from .analysis.facets import facet as facet
from .analysis.neighborhood import neighborhood as neighborhood
from .analysis.senses import senses as senses
from .building.build import build as build
from .building.build import build_many as build_many
from .building.counts import import_counts as import_counts
from .building.merge import merge as merge
from .building.save_parse import parse as parse
from .concordance.lines import lines as lines
from .errors import UnknownWordError as UnknownWordError
from .errors import WordkinError as WordkinError
from .evaluation.datasets import get_data as get_data
from .evaluation.datasets import list_data as list_data
from .evaluation.evaluate import evaluate as evaluate
from .evaluation.gold import read_rated_pairs as read_rated_pairs
from .exports.export import export as export
from .io.table_files import save_table as save_table
from .measures.catalogue import register_measure as register_measure
from .measures.formula import named as named
from .measures.formula import sum_own as sum_own
from .measures.formula import sum_shared as sum_shared
from .measures.formula import sum_union as sum_union
from .model.weightings import register_weighting as register_weighting
from .results import Explanation as Explanation
from .results import Table as Table
from .results import Thesaurus as Thesaurus
from .review.review import Review as Review
from .review.rules import Rule as Rule
from .runtime.progress import show_progress as show_progress
from .scorers.concepts import Concepts as Concepts
from .scorers.hybrid import Hybrid as Hybrid
from .scorers.measure_tables import list_measures as list_measures
from .scorers.network import WordNet as WordNet
from .scorers.opening import filtered_thesaurus as filtered_thesaurus
from .scorers.query import Query as Query
from .scorers.scorer import Scorer as Scorer
from .scorers.space import Space as Space
from .scorers.space import load as load
from .scorers.vectors import Vectors as Vectors
from .search.proposing import rules as rules
from .studies.mohammad_hirst.measure_study import study_measures as study_measures
from .studies.peirsman.context_study import study_contexts as study_contexts

__version__: str
