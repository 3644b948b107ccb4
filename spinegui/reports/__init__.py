"""Result tables, figures and evaluation."""
