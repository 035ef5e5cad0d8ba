"""Where jobs run: a Celery worker that holds their leases and fans their shards out over Dask."""
