"""Outside services other than Slack, the table and the models."""
