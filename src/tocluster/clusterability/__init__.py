"""Are there clusters at all? One-dimensional views, the published tests and the valley test."""
