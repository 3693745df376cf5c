# The image of a worker or a Cloud Run job. It has not been built or run; see docs/service.md.
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/app uv sync --locked --no-dev --no-editable

FROM python:3.11-slim
COPY --from=build /app /app
RUN useradd --create-home landbruget
USER landbruget
WORKDIR /home/landbruget
ENV PATH=/app/bin:$PATH \
    LANDBRUGET_HOME=/home/landbruget/home \
    NUMBA_CACHE_DIR=/home/landbruget/numba \
    DO_NOT_TRACK=1 \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false
CMD ["landbruget", "serve"]
