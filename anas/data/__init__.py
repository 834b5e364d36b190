"""Files to tables, pairs and word vectors; splits; downloads; the demo set."""
