//! Documents, tables and nodes, from files and folders.
