FROM debian:12 AS build
WORKDIR /src
# The compilers and libraries get a layer of their own, which a change to the sources does not repeat.
COPY scripts/common.sh scripts/apt-install scripts/
RUN ["bash", "-ec", "source scripts/common.sh; install_packages ${build_packages[@]} nodejs npm dpkg-dev file"]
COPY . .
RUN scripts/package

FROM debian:12-slim
COPY --from=build /src/build/package/*.deb /tmp/
# The user is made before the package can make it, so that volumes see the same id from every build.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/laisee --shell /usr/sbin/nologin laisee \
  && install -d -o laisee -g laisee -m 700 /var/lib/laisee \
  && apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends /tmp/*.deb curl \
  && rm -rf /var/lib/apt/lists/* /tmp/*.deb

USER 10001:10001
ENV LAISEE_DATA=/var/lib/laisee LAISEE_LISTEN=0.0.0.0:8080
VOLUME /var/lib/laisee
EXPOSE 8080
HEALTHCHECK --interval=5s --start-period=30s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["laisee"]
CMD ["serve"]
