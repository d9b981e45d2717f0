UPDATE schema_migrations SET dirty = false;
