"""What `import keras_ner` offers beyond reading and writing, and what the `keras-ner` command calls."""
