FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /identity ./cmd/identity

FROM alpine:3.22
COPY --from=build /identity /usr/local/bin/identity
USER 65534:65534
EXPOSE 8080 8081
ENTRYPOINT ["identity"]
CMD ["serve"]
