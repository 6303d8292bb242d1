# Build it from the root of the checkout, after mvn package:
#   docker build -f examples/deployment/Dockerfile -t highwater:0.1.0 .
FROM eclipse-temurin:25-jre AS unpacked
ADD distribution/target/highwater-*.tar.gz /unpacked/
RUN mv /unpacked/highwater-* /opt/highwater

FROM eclipse-temurin:25-jre
COPY --from=unpacked /opt/highwater /opt/highwater
# The user's name is part of a sink's id on the broker, so it has to exist and stay the same.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/highwater --create-home highwater \
    && ln -s /opt/highwater/bin/highwater /usr/local/bin/highwater
USER 10001:10001
WORKDIR /var/lib/highwater
ENV JAVA_OPTS="-XX:MaxRAMPercentage=60 -XX:+ExitOnOutOfMemoryError"
EXPOSE 9400
ENTRYPOINT ["highwater"]
CMD ["--help"]
