# One image for the API, the worker and Dask, so that all run the same calq.
FROM python:3.11-slim AS build
RUN python -m venv /opt/calq
COPY . /source
RUN /opt/calq/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/calq /opt/calq
RUN useradd --create-home --uid 10001 calq && install -d -o calq /data
USER 10001
WORKDIR /home/calq
# The cache is writable, since numba compiles again on another type of processor.
ENV PATH=/opt/calq/bin:$PATH \
    NUMBA_CACHE_DIR=/home/calq/.cache/numba \
    CALQ_STORE=/data
RUN python -c "from calq_workers.process import compile_kernels; compile_kernels()"
EXPOSE 8000
CMD ["calq", "serve", "--host", "0.0.0.0", "--port", "8000"]
