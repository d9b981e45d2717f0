DROP TABLE usage_entries, usage_days, usage_owners, usage_counters;
