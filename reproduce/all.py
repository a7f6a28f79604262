"""Every table and figure of both theses, and the report in results/README.md, which judges their claims.

Table A.1 is left out, since it quotes the corpus.
"""

from pathlib import Path

from keras_ner.cli.reproduce import main_of_all

# In the theses' order.
SCRIPTS = """
    table_3_1 table_5_3 table_5_3_variants table_5_10 table_5_11 figure_5_3 table_5_12
    figure_6_1 figure_6_2 figure_6_3
    table_6_1 figure_6_4 figure_6_5 figure_6_6 figure_6_7 table_6_2 table_6_3 table_6_4 table_6_5 table_6_6
    table_6_7 table_6_8 table_6_9 figure_6_8 table_6_10 table_6_11 figure_6_9 figure_6_10
    figure_6_11 table_6_12 figure_6_12 figure_6_13 table_6_13 table_6_14 table_b_2 table_b_3
    beyond recipe_trials features_in_bert lener_br
    chaves_figure_15 chaves_table_1 chaves_table_2 chaves_table_3 chaves_table_4 chaves_table_5
    chaves_figure_19 chaves_table_6 chaves_table_7
"""

if __name__ == "__main__":
    paths = [Path(__file__).with_name(f"{name}.py") for name in SCRIPTS.split()]
    main_of_all(paths, __doc__)
