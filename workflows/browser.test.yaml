workflow: ./browser.yaml

mocks:
  worker: {port: 12345, session: shop-login, backend: cmux}
  server: {url: "http://localhost:12345", answers: true, http_status: 200}
  log: {found: true, text: "Error: no such module"}

cases:
  - name: shows the page in cmux's panel
    mocks:
      page: {found: true, url: "http://localhost:12345/login", snapshot: button "Log in", errors: [x is undefined]}
    expect:
      - outputs.url.endsWith("/login")
      - 'reports.text.contains("Console error: x is undefined")'

  - name: fails, with the end of the log, when the server is down
    mocks:
      server: {url: "http://localhost:12345", answers: false}
      page: {found: false}
    expect:
      - status == "failed" && reports.text.contains("no such module")
