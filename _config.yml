title: Finding Structure in Data
author: "" # docs/make-it-yours.md says where these two appear
logo: ""
copyright: "2027"
exclude_patterns: [.*, _build, benchmarks, course, docs, environments, instructor, lib, tests, "**.ipynb_checkpoints"]

execute:
  execute_notebooks: "off" # `course build` runs the pages first, with a cache that follows lib

parse:
  myst_enable_extensions: [dollarmath]

# Launch buttons use COURSE_REPOSITORY, else a `url` here, else the git remote. With none they are hidden.
repository:
  branch: main
launch_buttons:
  notebook_interface: jupyterlab
  binderhub_url: https://mybinder.org

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions: [course.site.extension]
  recursive_update: true
  config:
    include_patterns: [index.ipynb, chapters/**]
    nitpicky: true
    myst_heading_anchors: 3
    nb_ipywidgets_js: {} # the default loads scripts from a CDN
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_show_copyright: false
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: [] # otherwise a hidden second header takes the phone menu's clicks
      use_fullscreen_button: false
      home_page_in_toc: false # the title above the contents links there
      back_to_top_button: false # it would cover the top of a figure
      toc_title: On this page
      footer_content_items: []
    mathjax3_config:
      chtml: {matchFontHeight: false, scale: 1.06} # measuring would depend on which font has loaded
      options:
        enableMenu: false # its entries load parts of MathJax that the site does not ship
