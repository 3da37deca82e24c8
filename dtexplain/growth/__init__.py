"""Growing trees, a whole level at a time.

Chapter 2 finds a node's best split with a sorted scan: sort the node's rows by an attribute, move
them from the right side to the left one by one, and score each place where the value changes. A
Python loop over nodes, attributes and rows would be slow, so this package does the same scan for
all the nodes of a level, and for a block of attributes, in a few array operations. The plain
versions, which grow the same trees, are in ``dtexplain.theory.learners``: read those first.

What the search works on:

``ranking``      replaces each value by its rank, once; ``categories`` ranks those in each node.
``orderings``    holds the orders in which an attribute's values may be split.
``constraints``  holds the limits on a tree.
``level``        holds the open nodes of one depth, with their rows.

Finding the best splits:

``segments``     sums along an array in which each node has its own stretch.
``candidates``   is every split of every node, as ``histograms`` or ``sorted_scan`` lists them.
``masks``        marks the splits that the constraints forbid.
``search``       keeps the best permitted split for each ordering and node.
``splitters``    holds CART, SER-DT and EC²: three ways to choose among those (with ``three_way``).

Making them:

``children``     sends each row to its side, and makes the next level.
``grow``         repeats that until no node is open, and assembles the tree (or ``best_first``).
``lookahead``    tries several splits for each node, and judges each by the subtree below it.

The short-rule learners, around the lookahead:

``noise``        measures how noisy a table is, which sets the penalties.
``teacher``      smooths a noisy y before the search.
``rounding``     moves thresholds to round numbers.
``caps``         keeps a whole tree within so many leaves and attributes.
``short_tree``   puts the search, the caps and the rounding together.

Nothing here is public: the estimators are the way in.
"""
