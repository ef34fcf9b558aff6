apiVersion: v2
name: callweave
description: The Callweave team server and its workers. PostgreSQL and the bucket are yours to provide.
type: application
version: 0.1.0
appVersion: 0.1.0
