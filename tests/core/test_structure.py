"""No module imports itself by way of others, not even for its types."""

from graphlib import TopologicalSorter

import grimp


def test_imports_run_in_no_circle():
    graph = grimp.build_graph("tocluster", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules) > 100
