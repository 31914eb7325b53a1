# Stripping would cut off the program, which follows the runtime in the executable.
%global __os_install_post %{nil}
%global _build_id_links none
%global _buildhost notready
%global _binary_payload w3.gzdio
%global _rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm

Name: notready
Version: %{notready_version}
Release: 1
Summary: %{notready_summary}
License: Apache-2.0
AutoReqProv: no
Requires: glibc >= 2.17

%description
%{notready_summary}.

%install
mkdir -p %{buildroot}
cp -a %{tree}/usr %{buildroot}/

%files
/usr/bin/notready
/usr/share/bash-completion/completions/notready
/usr/share/fish/vendor_completions.d/notready.fish
/usr/share/zsh/site-functions/_notready
%doc /usr/share/man/man1/notready.1.gz
%license /usr/share/doc/notready
