# From the top of the clone: docker build --file packaging/Dockerfile --tag wakelog .

FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY src src
RUN python -m venv /opt/wakelog \
    && /opt/wakelog/bin/pip install --no-cache-dir --constraint requirements.lock '.[postgres,s3]'

FROM python:3.11-slim-bookworm
COPY --from=build /opt/wakelog /opt/wakelog
RUN useradd --uid 8470 --no-create-home wakelog && install --directory --owner wakelog --mode 700 /data
USER wakelog
ENV PATH=/opt/wakelog/bin:$PATH WAKELOG_DATA=/data WAKELOG_HOST=0.0.0.0
VOLUME /data
EXPOSE 8470
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/healthz?ready=true')"]
ENTRYPOINT ["wakelog"]
CMD ["serve"]
