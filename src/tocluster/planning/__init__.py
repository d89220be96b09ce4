"""Before a study: power, and the sample size or separation that reaches it."""
