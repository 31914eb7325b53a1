# shellcheck shell=bash
python_service web-proxy <<'END'
import http.server, threading
class Refuse(http.server.BaseHTTPRequestHandler):
    def do_CONNECT(self): self.send_error(403)
    def log_message(self, *_): pass
threading.Thread(target=http.server.HTTPServer(("127.0.0.1", 3128), Refuse).serve_forever).start()
END
drop_in kubelet http-proxy 'Environment="HTTPS_PROXY=http://127.0.0.1:3128" "NO_PROXY=localhost,127.0.0.1"'
systemctl restart kubelet
await_log 'Unable to register node.*Forbidden' 4
last_for 165
