# Collects a bundle from every host into one folder, for `notready fleet`. See docs/fleet.md.
#   ansible-playbook -i INVENTORY -f 50 ansible/collect.yml -e notready_executable=PATH
- name: Collect notready bundles
  hosts: all
  gather_facts: false
  strategy: free
  become: true
  vars:
    # On the control machine. Relative paths start at the current folder.
    executable: "{{ [lookup('env', 'PWD'), notready_executable | default('release/notready-linux-x64')] | path_join }}"
    bundles: "{{ [lookup('env', 'PWD'), notready_bundles | default('bundles')] | path_join }}"
    bundle: '{{ bundles }}/{{ inventory_hostname }}.tar.gz'
    failure: '{{ bundles }}/{{ inventory_hostname }}.failed'

  tasks:
    - name: Prepare, so that a host that is never reached still has a row
      delegate_to: localhost
      vars: &as_user
        ansible_become: false
      block:
        - name: Make the folder, private if it is new
          ansible.builtin.command:
            argv: [mkdir, -p, -m, '700', '{{ bundles }}']
            creates: '{{ bundles }}'
        - name: Mark the host as not collected
          ansible.builtin.copy:
            dest: '{{ failure }}'
            content: "Ansible did not reach {{ inventory_hostname }}, or was stopped\n"
            mode: '0600'

    - name: Collect
      block:
        - name: Make a private folder on the node
          ansible.builtin.tempfile:
            state: directory
            path: "{{ notready_workdir | default('/var/tmp') }}"
            prefix: notready.
          register: work
        - name: Copy notready there
          ansible.builtin.copy:
            src: '{{ executable }}'
            dest: '{{ work.path }}/notready'
            mode: '0700'
          when: notready_installed is not defined
        - name: Write the bundle
          ansible.builtin.command:
            argv: "{{ [program, 'collect', '-o', work.path + '/bundle.tar.gz'] + notready_options | default([]) }}"
          vars:
            program: "{{ notready_installed | default(work.path + '/notready') }}"
          changed_when: false
        - name: Fetch the bundle
          ansible.builtin.fetch:
            src: '{{ work.path }}/bundle.tar.gz'
            dest: '{{ bundle }}'
            flat: true
        - name: Mark the host as collected
          delegate_to: localhost
          vars: *as_user
          ansible.builtin.file:
            path: '{{ failure }}'
            state: absent
      rescue:
        - name: Keep the reason
          delegate_to: localhost
          vars: *as_user
          ansible.builtin.copy:
            dest: '{{ failure }}'
            content: "{{ ansible_failed_result.stderr | default(ansible_failed_result.msg, true) }}\n"
            mode: '0600'
        - name: Count the host as failed
          ansible.builtin.fail:
            msg: 'No bundle; the reason is in {{ failure }}'
      always:
        - name: Remove the folder on the node
          ansible.builtin.file:
            path: '{{ work.path }}'
            state: absent
          when: work.path is defined
