//! Internal to Callweave: the MCP server
