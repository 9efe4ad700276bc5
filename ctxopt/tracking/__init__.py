"""Views of the Optuna record: tables, figures, the report, the dashboard and MLflow."""
