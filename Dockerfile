# The service, without TensorFlow or the other libraries of a search.
#   docker build -t anas .
#   docker run -p 127.0.0.1:8000:8000 -v "$PWD/runs/mine/model:/model:ro" anas
FROM python:3.11-slim
ENV PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY requirements-serve.txt .
RUN pip install -r requirements-serve.txt
COPY pyproject.toml README.md LICENSE ./
COPY anas anas
RUN pip install --no-deps .

WORKDIR /
USER 65534
EXPOSE 8000
# Inside a container, loopback cannot be reached from outside. Naming a host turns the check of names on.
ENTRYPOINT ["anas", "serve", "--host", "0.0.0.0", "--allow-host", "localhost"]
CMD ["/model"]
